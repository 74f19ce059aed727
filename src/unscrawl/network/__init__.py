"""The encoders and the decoder, in torch."""
