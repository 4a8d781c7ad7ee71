"""A verdict as Markdown or text, and the record that a comment carries."""
