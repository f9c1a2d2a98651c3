"""What the cooker knows of HLSL, for a compiler plugin. It is slow to load, so import it where it is used."""

from cooker.hlsl.outline import Outline, SignatureElement, without_annotations, without_attributes
from cooker.hlsl.preprocessor.run import preprocess

__all__ = ["Outline", "SignatureElement", "preprocess", "without_annotations", "without_attributes"]
