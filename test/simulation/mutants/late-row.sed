# A spec that joined its draft late is taken for the one that was built.
# test simulation_replays
/^find_author_of_write(/,/^}/s/row->created_at > context->publication->created_at/false/
