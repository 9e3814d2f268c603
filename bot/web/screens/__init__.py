"""The screens. Each file registers its views, and is found by itself."""
