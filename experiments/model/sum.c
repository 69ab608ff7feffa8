/* The covariances of a sum of means over cells. In a mean each factor varies by itself, so each part of the kernel
 * stays a product over the factors, and only those that a term holds to some levels differ from the mean of all. */
#include <stdlib.h>

#include "experiments/model/kernel.h"

struct tabulated_mix {
    const struct model_mix *mix;
    double *to_rank[PART_COUNT]; /* its mean likeness to each rank, over that of all levels */
    double to_all[PART_COUNT];   /* likewise, to all levels */
};

struct tabulated_term {
    const struct model_term *term;
    struct tabulated_mix *mixes;
    double to_all[PART_COUNT]; /* the product of theirs */
};

struct tabulated_sum {
    const struct kernel *kernel;
    struct tabulated_term *terms;
    size_t count;
    double weight;
};

static double weight_at(const struct model_mix *mix, size_t index)
{
    return mix->weights ? mix->weights[index] : 1 / (double)mix->count;
}

static struct tabulated_mix tabulate_mix(struct arena *arena, const struct kernel *kernel, const struct model_mix *mix)
{
    size_t f = mix->factor, count = kernel->factors[f].level_count;
    struct tabulated_mix out = {.mix = mix};
    double *room = ARENA_NEW(arena, double, PART_COUNT *count);
    for (enum part part = 0; part < PART_COUNT; part++) {
        double *to_rank = out.to_rank[part] = room + part * count;
        for (size_t i = 0; i < mix->count; i++) {
            int own = kernel->factors[f].ranks[mix->levels[i]];
            double weight = weight_at(mix, i);
            for (int rank = 0; rank < (int)count; rank++)
                to_rank[rank] += weight * kernel->likeness[part][f][abs(rank - own)];
            out.to_all[part] += weight * kernel->to_all[part][f][own] / kernel->all_to_all[part][f];
        }
        for (size_t rank = 0; rank < count; rank++)
            to_rank[rank] /= kernel->to_all[part][f][rank];
    }
    return out;
}

double sum_weight(struct model_sum sum)
{
    double weight = 0;
    for (size_t i = 0; i < sum.count; i++)
        weight += sum.terms[i].weight;
    return weight;
}

struct tabulated_sum *sum_tabulate(struct arena *arena, const struct kernel *kernel, struct model_sum sum)
{
    struct tabulated_sum *out = ARENA_NEW(arena, struct tabulated_sum, 1);
    *out =
        (struct tabulated_sum){kernel, ARENA_NEW(arena, struct tabulated_term, sum.count), sum.count, sum_weight(sum)};
    for (size_t t = 0; t < sum.count; t++) {
        struct tabulated_term *term = &out->terms[t];
        *term = (struct tabulated_term){
            &sum.terms[t], ARENA_NEW(arena, struct tabulated_mix, sum.terms[t].count), {1, 1, 1}};
        for (size_t m = 0; m < term->term->count; m++) {
            term->mixes[m] = tabulate_mix(arena, kernel, &term->term->mixes[m]);
            for (enum part part = 0; part < PART_COUNT; part++)
                term->to_all[part] *= term->mixes[m].to_all[part];
        }
    }
    return out;
}

void sum_covariances(const struct tabulated_sum *sum, const struct cell_list *list, double *out)
{
    size_t count = list->count;
    double *product = memory_new(count, sizeof *product);
    for (size_t i = 0; i < count; i++)
        out[i] = KERNEL_CONSTANT * sum->weight;
    for (const struct tabulated_term *term = sum->terms; term < sum->terms + sum->count; term++) {
        for (enum part part = 0; part < PART_COUNT; part++) {
            for (size_t i = 0; i < count; i++)
                product[i] = term->term->weight * list->to_all[part][i];
            for (const struct tabulated_mix *mix = term->mixes; mix < term->mixes + term->term->count; mix++) {
                const uint16_t *ranks = list->ranks + mix->mix->factor * count;
                const double *to_rank = mix->to_rank[part];
                for (size_t i = 0; i < count; i++)
                    product[i] *= to_rank[ranks[i]];
            }
            for (size_t i = 0; i < count; i++)
                out[i] += product[i];
        }
    }
    free(product);
}

/* MIXES holds ONE's, by factor. SIZES is the variance of the mean of all cells, in each part. */
static double covariance_of(const struct kernel *kernel, const struct tabulated_term *one,
                            const struct tabulated_mix *const *mixes, const struct tabulated_term *other,
                            const double *sizes)
{
    double products[PART_COUNT];
    for (enum part part = 0; part < PART_COUNT; part++)
        products[part] = sizes[part] * one->to_all[part];
    for (const struct tabulated_mix *theirs = other->mixes; theirs < other->mixes + other->term->count; theirs++) {
        size_t f = theirs->mix->factor;
        for (enum part part = 0; part < PART_COUNT; part++) {
            double likeness = 0;
            for (size_t i = 0; mixes[f] && i < theirs->mix->count; i++) {
                size_t rank = kernel->factors[f].ranks[theirs->mix->levels[i]];
                likeness += weight_at(theirs->mix, i) * mixes[f]->to_rank[part][rank] * kernel->to_all[part][f][rank];
            }
            products[part] *=
                mixes[f] ? likeness / (kernel->all_to_all[part][f] * mixes[f]->to_all[part]) : theirs->to_all[part];
        }
    }
    return one->term->weight * other->term->weight *
           (products[PART_SMOOTH] + products[PART_ROUGH] + products[PART_CELL]);
}

double sum_variance(const struct tabulated_sum *sum)
{
    const struct kernel *kernel = sum->kernel;
    double sizes[PART_COUNT], variance = KERNEL_CONSTANT * sum->weight * sum->weight;
    for (enum part part = 0; part < PART_COUNT; part++) {
        sizes[part] = kernel->scales.sizes[part];
        for (size_t f = 0; f < kernel->factor_count; f++)
            sizes[part] *= kernel->all_to_all[part][f];
    }
    for (const struct tabulated_term *one = sum->terms; one < sum->terms + sum->count; one++) {
        const struct tabulated_mix *mixes[MODEL_MAX_FACTORS] = {0};
        for (size_t m = 0; m < one->term->count; m++)
            mixes[one->mixes[m].mix->factor] = &one->mixes[m];
        for (const struct tabulated_term *other = sum->terms; other <= one; other++)
            variance += (other == one ? 1 : 2) * covariance_of(kernel, one, mixes, other, sizes);
    }
    return variance;
}

void model_sum_add_cell(struct arena *arena, struct model_sum *sum, const uint16_t *levels, size_t factor_count,
                        double weight)
{
    const uint16_t *kept = arena_copy(arena, levels, factor_count * sizeof *levels);
    struct model_mix *mixes = ARENA_NEW(arena, struct model_mix, factor_count);
    for (size_t f = 0; f < factor_count; f++)
        mixes[f] = (struct model_mix){f, &kept[f], .count = 1};
    *ARENA_PUSH(arena, sum->terms, sum->count) = (struct model_term){weight, mixes, factor_count};
}

const struct model_sum *model_sum_copy(struct arena *arena, struct model_sum sum)
{
    struct model_sum copy = {0};
    for (const struct model_term *term = sum.terms; term < sum.terms + sum.count; term++) {
        struct model_mix *mixes = arena_copy(arena, term->mixes, term->count * sizeof *mixes);
        for (struct model_mix *mix = mixes; mix < mixes + term->count; mix++) {
            mix->levels = arena_copy(arena, mix->levels, mix->count * sizeof *mix->levels);
            mix->weights = mix->weights ? arena_copy(arena, mix->weights, mix->count * sizeof *mix->weights) : NULL;
        }
        *ARENA_PUSH(arena, copy.terms, copy.count) = (struct model_term){term->weight, mixes, term->count};
    }
    return arena_copy(arena, &copy, sizeof copy);
}
