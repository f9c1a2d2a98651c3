from cooker.model.facts import *
