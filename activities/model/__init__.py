"""One model call: what is sent, what it costs, and what follows from its answer or its failure."""
