// Predicts the speed of untried sets from the tried ones, as a Gaussian process: two sets are the
// more alike in speed, the nearer their values lie in the parameters' lists.
#pragma once

#include "tuner/history.h"

enum { CLB_MODEL_SIZE = 2 * CLB_MAX_ELITES, CLB_MAX_DISTANCE = 16 };

// A set, as the places of its values in the parameters' lists.
typedef struct {
  int places[CLB_MAX_PARAMETERS];
} clb_point;

// Starts as {0}.
typedef struct {
  double log_weights[CLB_MAX_PARAMETERS];  // how much each parameter matters; learnt bit by bit

  int dimensions;
  int count, timed_count;  // the points after the timed ones are being tried
  clb_point points[CLB_MODEL_SIZE];
  double speeds[CLB_MODEL_SIZE];  // less their mean
  double best_speed;
  double correlation[CLB_MAX_PARAMETERS][CLB_MAX_DISTANCE];
  double factor[CLB_MODEL_SIZE][CLB_MODEL_SIZE];  // Cholesky's, of the points' correlations
  double whitened[CLB_MODEL_SIZE];                // the speeds, divided by that
  double variance;
} clb_model;

clb_point clb_point_of(const clb_family *family, const clb_parameters *parameters);
clb_parameters clb_parameters_at(const clb_family *family, const clb_point *point);

// Learns from the fastest sets and the latest. The history needs an elite.
void clb_model_fit(clb_model *model, const clb_family *family, const clb_history *history,
                   uint64_t *random);
// By how much a set may be expected to raise the best speed.
double clb_expected_improvement(const clb_model *model, const clb_point *point);
