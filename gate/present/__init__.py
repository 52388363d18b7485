"""Drawing a decision: words, charts and reports. Nothing here decides, and nothing imports Streamlit."""
