"""What the explorer holds and shows: editable points, the problem they pose, and its picture."""
