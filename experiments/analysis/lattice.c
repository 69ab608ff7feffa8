#include "experiments/analysis/lattice.h"

static void count_paths(struct lattice *lattice)
{
    lattice->paths_to[0] = lattice->allowed[0];
    lattice->paths_from[lattice->all] = lattice->allowed[lattice->all];
    for (size_t index = 1; index <= lattice->all; index++) {
        size_t mirror = lattice->all & ~index;
        for (size_t i = 0; i < lattice->count; i++) {
            if (!set_has(index, i))
                continue;
            if (lattice->allowed[index])
                lattice->paths_to[index] += lattice->paths_to[index & ~set_of(i)];
            if (lattice->allowed[mirror])
                lattice->paths_from[mirror] += lattice->paths_from[mirror | set_of(i)];
        }
    }
}

struct lattice lattice_of(const struct analysis *analysis, uint64_t factors, struct arena *scratch)
{
    size_t size = set_of(set_size(factors));
    struct lattice lattice = {analysis,
                              scratch,
                              .all = size - 1,
                              .sets = ARENA_NEW(scratch, uint64_t, size),
                              .allowed = ARENA_NEW(scratch, bool, size),
                              .paths_to = ARENA_NEW(scratch, double, size),
                              .paths_from = ARENA_NEW(scratch, double, size)};
    for (size_t f = 0; f < analysis->data->factor_count; f++)
        if (set_has(factors, f))
            lattice.members[lattice.count++] = f;
    for (size_t index = 0; index < size; index++) {
        if (index)
            lattice.sets[index] = lattice.sets[index & (index - 1)] | set_of(lattice.members[__builtin_ctzll(index)]);
        lattice.allowed[index] = analysis_allows(analysis, lattice.sets[index]);
    }
    count_paths(&lattice);
    return lattice;
}

double lattice_share(const struct lattice *lattice, size_t from, size_t to)
{
    return lattice->paths_to[from] * lattice->paths_from[to] / lattice->paths_from[0];
}
