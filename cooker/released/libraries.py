from cooker.sdk.libraries import *
