"""Memory blocks: the short texts that are in every prompt, kept in files or in Letta."""

from state.home import Home
from state.memory.blocks.base import IDENTITY, Block, BlockStore, clean_label, path_of
from state.memory.blocks.folder import FileBlocks
from state.memory.git.recovery import restore_if_lost

__all__ = ["IDENTITY", "Block", "BlockStore", "clean_label", "open_blocks", "path_of", "uses_letta"]


def uses_letta(home: Home) -> bool:
    return bool(home.settings.letta_base_url or home.settings.letta_api_key)


def open_blocks(home: Home) -> BlockStore:
    restore_if_lost(home)
    if uses_letta(home):
        from state.memory.blocks.letta import LettaBlocks

        return LettaBlocks(home)
    return FileBlocks(home)
