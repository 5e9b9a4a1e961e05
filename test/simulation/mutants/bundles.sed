# A grant's bundles give no right to edit.
# test tenants_bundles
/^#define GIVES_EDITING/s/bundles::text\[\] && ARRAY\['editor', 'admin'\]/false/
