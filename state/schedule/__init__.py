"""What has a time: reminders, their occurrences and jobs."""
