"""What every stage needs: diagnostics, limits, the cache and safe writing."""
