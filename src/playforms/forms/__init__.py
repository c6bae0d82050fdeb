"""Forms: finding their files, evaluating answers, and building extravars."""
