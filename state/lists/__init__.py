"""Named lists, such as for shopping, packing, or questions for the doctor."""
