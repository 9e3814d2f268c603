"""Where memory is kept, and how it is searched."""

from core.settings.declaring import area, setting


@area
class MemorySettings:
    block_limit: int = setting(5_000, "characters in one memory block", low=100)
    letta_base_url: str = setting("", "keep blocks in this Letta server (files)", env="LETTA_BASE_URL")
    letta_api_key: str = setting("", "Letta key; alone, it means the cloud", env="LETTA_API_KEY", secret=True)
    git_remote: str = setting("", "where the workspace's history is pushed (nowhere)")
    embedding_model: str = setting("", "fastembed model for recall by meaning (none)")
