"""The form page: what a browser may ask of an open form, and how the answer is drawn."""
