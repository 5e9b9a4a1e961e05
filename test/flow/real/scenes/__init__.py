"""Set-ups and judgements that several cases share."""
