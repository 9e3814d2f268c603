"""Making pictures: Mermaid diagrams offline, and generated images through Gemini."""
