#include "tuner/model.h"

#include <math.h>
#include <stdlib.h>

#include "runtime/system/random.h"
#include "tuner/space.h"

enum { LEARNING_STEPS = 6 };

static const double pi = 3.141592653589793;
static const double typical_weight = 0.15;
static const double weight_spread = 1;  // of its logarithm
static const double smoothness = 1.75;  // from 1 for jagged to 2
static const double noise = 0.01;       // as a share of the variance

clb_point clb_point_of(const clb_family *family, const clb_parameters *parameters) {
  clb_point point = {0};
  for (int i = 0; i < family->parameter_count; i++) {
    point.places[i] = clb_nearest_place(&family->parameters[i], parameters->values[i]);
  }
  return point;
}

clb_parameters clb_parameters_at(const clb_family *family, const clb_point *point) {
  clb_parameters parameters = {0};
  for (int i = 0; i < family->parameter_count; i++) {
    parameters.values[i] = family->parameters[i].values[point->places[i]];
  }
  return parameters;
}

static void add_point(clb_model *model, const clb_family *family, const clb_tried *tried) {
  model->speeds[model->count] = 1 / tried->seconds;
  model->points[model->count++] = clb_point_of(family, &tried->parameters);
}

static void choose_points(clb_model *model, const clb_family *family, const clb_history *history) {
  model->count = 0;
  for (int i = 0; i < history->elite_count; i++) add_point(model, family, &history->elites[i]);
  const double last_elite = history->elites[history->elite_count - 1].seconds;
  const int64_t pending = clb_min(history->pending_count, CLB_MAX_ELITES / 2);
  for (int64_t i = history->count - 1; i >= 0 && model->count < CLB_MODEL_SIZE - pending; i--) {
    if (history->sets[i].seconds > last_elite) add_point(model, family, &history->sets[i]);
  }
  model->timed_count = model->count;
  for (int64_t i = history->count - 1; model->count < model->timed_count + pending; i--) {
    if (isnan(history->sets[i].seconds)) add_point(model, family, &history->sets[i]);
  }
}

static void centre_speeds(clb_model *model) {
  const double best = model->speeds[0];
  double mean = 0;
  for (int i = 0; i < model->timed_count; i++) mean += model->speeds[i] / model->timed_count;
  for (int i = 0; i < model->timed_count; i++) model->speeds[i] = (model->speeds[i] - mean) / best;
  model->best_speed = model->speeds[0];
}

static void set_weight(clb_model *model, int dimension, double log_weight) {
  model->log_weights[dimension] = log_weight;
  for (int distance = 0; distance < CLB_MAX_DISTANCE; distance++) {
    model->correlation[dimension][distance] =
        exp(-typical_weight * exp(log_weight) * pow(distance, smoothness));
  }
}

static double correlation(const clb_model *model, const clb_point *a, const clb_point *b) {
  double product = 1;
  for (int i = 0; i < model->dimensions; i++) {
    product *=
        model->correlation[i][clb_min(abs(a->places[i] - b->places[i]), CLB_MAX_DISTANCE - 1)];
  }
  return product;
}

static double dot(const double *a, const double *b, int count) {
  double sum = 0;
  for (int i = 0; i < count; i++) sum += a[i] * b[i];
  return sum;
}

// Solves for a point's row of the factor, and returns the share of its variance that the first
// `count` points leave unexplained.
static double explain(const clb_model *model, const clb_point *point, int count, double *row) {
  for (int i = 0; i < count; i++) {
    row[i] = (correlation(model, point, &model->points[i]) - dot(row, model->factor[i], i)) /
             model->factor[i][i];
  }
  return fmax(1 - dot(row, row, count), 1e-12);
}

// Returns how probable the weights are, given the timings, as a logarithm. A point that is being
// tried is taken to turn out as predicted, which sends the other workers elsewhere.
static double factorise(clb_model *model) {
  double evidence = 0;
  for (int i = 0; i < model->count; i++) {
    double *row = model->factor[i];
    row[i] = sqrt(explain(model, &model->points[i], i, row) + noise);
    model->whitened[i] = 0;
    if (i >= model->timed_count) continue;
    model->whitened[i] = (model->speeds[i] - dot(row, model->whitened, i)) / row[i];
    evidence -= log(row[i]);
  }
  const double squares = dot(model->whitened, model->whitened, model->timed_count);
  model->variance = (squares + 1e-4) / model->timed_count;
  const double prior_penalty = dot(model->log_weights, model->log_weights, model->dimensions);
  return evidence - model->timed_count * log(model->variance) / 2 -
         prior_penalty / (2 * weight_spread * weight_spread);
}

void clb_model_fit(clb_model *model, const clb_family *family, const clb_history *history,
                   uint64_t *random) {
  model->dimensions = family->parameter_count;
  choose_points(model, family, history);
  centre_speeds(model);
  for (int i = 0; i < model->dimensions; i++) set_weight(model, i, model->log_weights[i]);

  double best_evidence = factorise(model);
  for (int step = 0; step < LEARNING_STEPS; step++) {
    const int dimension = (int)clb_random_below(random, model->dimensions);
    const double old = model->log_weights[dimension];
    set_weight(model, dimension, old + 3 * (clb_random_share(random) - 0.5));
    const double evidence = factorise(model);
    if (evidence < best_evidence) set_weight(model, dimension, old);
    best_evidence = fmax(best_evidence, evidence);
  }
  (void)factorise(model);
}

double clb_expected_improvement(const clb_model *model, const clb_point *point) {
  double row[CLB_MODEL_SIZE];
  const double deviation = sqrt(model->variance * explain(model, point, model->count, row));
  const double z = (dot(row, model->whitened, model->count) - model->best_speed) / deviation;
  return deviation * (z * erfc(-z / sqrt(2)) / 2 + exp(-z * z / 2) / sqrt(2 * pi));
}
