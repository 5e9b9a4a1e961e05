# A commit that matches no draft is never refused.
# steps create orders; infer orders a b c; finish; bind first warehouse t1 orders; require first warehouse t1 a v0; save first; finish; reset first orders; save first; finish; rename first warehouse t1 t2; save first; validate first; rename first warehouse t2 t3; read first; commit first
/^note_unaccounted(/,/^{/s/^{/{ return;/
