"""The widgets that pages share. This is the only package that imports Streamlit."""
