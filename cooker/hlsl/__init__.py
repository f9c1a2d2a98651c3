"""What the cooker knows of HLSL source, whichever compiler gets it: includes, tokens and declarations."""
