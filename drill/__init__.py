"""The crash drill, and the strict fakes that it shares with the tests."""
