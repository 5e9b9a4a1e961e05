-- The end of the update from 0.1.0.  An extension that was detached stays so.

SELECT flowrules._convert();
SELECT flowrules._attach() WHERE EXISTS (SELECT FROM flowrules._triggers WHERE state <> 'missing');
