"""Image sources, the encoder, and the embeddings that training reads."""
