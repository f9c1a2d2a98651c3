from cooker.base.errors import *
