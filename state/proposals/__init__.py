"""Proposals: what a mail suggests. Nothing exists until the person accepts one."""
