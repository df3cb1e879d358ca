"""What only a C++ program can ask of Graft, and the hand-written code beside it."""
