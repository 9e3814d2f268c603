"""The workspace's history, in the bare repository memory.git.

Git is never shown the workspace. Strix reads the files itself and feeds them to `git fast-import`, so no
hook, filter, link or nested repository that the agent's shell plants can act, and secrets are removed first.
"""
