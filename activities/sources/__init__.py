"""Reading the world on a schedule: calendars and watched pages."""
