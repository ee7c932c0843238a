"""The frozen records that pass between stages, and the codec for the values inside them."""
