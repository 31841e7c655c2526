"""What users ask for: answers, whole couplets, scrolls and suggestions."""
