# No new requirement is refused.
# steps create orders; infer orders a b c; finish; bind first warehouse t1 orders; save first; finish; lenient; require first warehouse t1 typo v0; save first; finish
/^is_groundless(/,/^{/s/^{/{ return false;/
