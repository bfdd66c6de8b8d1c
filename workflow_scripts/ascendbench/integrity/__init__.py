"""What keeps a verdict honest and the grader's machine safe."""
