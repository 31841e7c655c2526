"""The engines, constraints, beam search and reranking. Only `torch_engine` imports torch."""
