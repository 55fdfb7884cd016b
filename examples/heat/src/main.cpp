#include <cstdio>
#include <cstdlib>

#include "rod.h"

int main(int argc, char **argv) {
    if (argc != 2) return std::fputs("usage: heat CELLS\n", stderr), 1;
    std::vector<float> rod(std::atoi(argv[1]));
    for (size_t i = 0; i < rod.size(); ++i) rod[i] = i % 50;
    diffuse(rod, STEPS);
    std::printf("The middle is at %.3f degrees\n", rod[rod.size() / 2]);
}
