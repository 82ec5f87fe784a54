"""What surrounds the workspaces: welcome page, top bar, tag list, status bar and dialogs."""
