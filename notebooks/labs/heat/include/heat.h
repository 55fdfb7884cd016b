#pragma once

#ifndef CELLS
#error "Define CELLS, the length of the rod."
#endif

// One step of heat along a rod whose ends are held fixed.
void step(const float *before, float *after);

// Writes the hottest value among each 32 cells.
void find_peaks(const float *rod, float *peaks);
