"""Offers the cooker's HLSL tools to a compiler plugin. It is slow to load, so import it only where it is used."""

from cooker.hlsl.outline import Outline, SignatureElement, without_annotations, without_attributes
from cooker.hlsl.preprocessor.run import preprocess
from cooker.sdk.edits import Edits
from cooker.sdk.intrinsics import MSAD4

__all__ = ["MSAD4", "Edits", "Outline", "SignatureElement", "preprocess", "without_annotations", "without_attributes"]
