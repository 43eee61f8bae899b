"""What each coding agent leaves behind, read into steps that name no client."""
