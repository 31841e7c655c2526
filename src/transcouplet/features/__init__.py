"""The networks' inputs: ids, glyphs and BERT states, and their parquet files."""
