/*
 * forecast.c
 *		Asking the field predictor without letting it fail the rule that asks.
 *
 * Anyone can write a schema that is malformed, or too large to predict.  That is a reason to
 * leave its collection to the agent, and must not affect the other collections of a draft or a
 * commit.
 */
#include "postgres.h"

#include "rules/common/attempt.h"
#include "rules/common/forecast.h"

struct Forecast
{
	MemoryContext context;
	Span model;
	Inference inference;
	Span given;
	Prediction *prediction; /* made for the first question, and anew for each pointer */
	const char *doubt;		/* why a question has failed; no further one is then asked */
};

/* About a field's status, or else about a pointer. */
typedef struct Question
{
	Forecast *forecast;
	const char *field;
	const char *pointer;
	FieldStatus status;
	bool admitted;
} Question;

/* The spans must last as long as the memory context. */
Forecast *
forecast_create(MemoryContext context, Span model, Inference inference, Span given)
{
	Forecast *forecast = MemoryContextAlloc(context, sizeof(Forecast));

	*forecast = (Forecast){context, model, inference, given, NULL, NULL};
	return forecast;
}

static void
answer(void *arg)
{
	Question *question = arg;
	Forecast *forecast = question->forecast;

	if (forecast->prediction == NULL || question->pointer != NULL)
		forecast->prediction = fields_predict(
			forecast->model, forecast->inference, forecast->given,
			question->pointer ? list_make1(unconstify(char *, question->pointer)) : NIL);
	if (question->field != NULL)
		question->status = fields_status(forecast->prediction, question->field);
	else
		question->admitted = fields_admit(forecast->prediction, question->pointer);
}

static Question
ask(Question question)
{
	Forecast *forecast = question.forecast;
	MemoryContext caller = MemoryContextSwitchTo(forecast->context);
	const ErrorData *error = forecast->doubt ? NULL : attempt(answer, &question);

	if (error != NULL)
		forecast->doubt = describe_error(error);
	MemoryContextSwitchTo(caller);
	return question;
}

/* Returns NULL, or else why there is no certain answer. */
const char *
forecast_status(Forecast *forecast, const char *field, FieldStatus *status)
{
	*status =
		ask((Question){.forecast = forecast, .field = field, .status = FIELD_ABSENT}).status;
	return forecast->doubt;
}

/* Is it certain that a valid document can have a value at this pointer? */
bool
forecast_admits(Forecast *forecast, const char *pointer)
{
	return ask((Question){.forecast = forecast, .pointer = pointer}).admitted;
}
