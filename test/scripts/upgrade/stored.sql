-- Prints the queries that read what users stored in the extension. They name today's columns,
-- so they give the same answers after an update that only adds some.

SELECT format('SELECT %L, ROW(%s)::text FROM %s %s ORDER BY 2;',
		relation::regclass, columns, relation::regclass, condition)
FROM pg_extension,
	unnest(extconfig, extcondition) AS dumped (relation, condition),
	LATERAL (
		SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) AS columns
		FROM pg_attribute
		WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
			AND attname <> 'log_cnt' -- a sequence's, which a restart resets
	) AS a
WHERE extname = 'flowrules'
ORDER BY 1;
