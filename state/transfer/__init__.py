"""Moving a home: backup, restore and import."""
