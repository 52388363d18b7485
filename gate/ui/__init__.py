"""Clicks and uploads in, widgets out: what the pages share. This is the only package that imports Streamlit."""
