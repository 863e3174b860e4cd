"""The main window and what belongs to it: files, menus, messages and help."""
