# An exclusion needs a reset.
# steps create orders; infer orders a b c; finish; bind first warehouse t1 orders; exclude first warehouse t1 a; save first; finish; prune orders a; finish; rename first warehouse t1 t2; save first; finish; copy first warehouse git; save first; finish
/^may_be_lifted(/,/^}/s/grounds->is_live || grounds->is_lost_now/false/
