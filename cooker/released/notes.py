from cooker.base.notes import *
