"""Evidence files that documents cite. The stage and completion checks share these rules."""
