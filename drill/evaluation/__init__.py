"""`strix eval`: how well a model helps, in scenarios that run the real turn and are judged by code."""
