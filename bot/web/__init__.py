"""The web app: pages for the owner, served by the bot process."""
