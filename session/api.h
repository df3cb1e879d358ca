#pragma once

// All of the C++ API.

#include "graft/session/arrow/arrow.h"
#include "graft/session/cancellation.h"
#include "graft/session/frame/batch_stream.h"
#include "graft/session/frame/data_frame.h"
#include "graft/session/frame/functions.h"
#include "graft/session/frame/over.h"
#include "graft/session/frame/reader.h"
#include "graft/session/frame/writer.h"
#include "graft/session/native/dataset.h"
#include "graft/session/native/object_table.h"
#include "graft/session/session.h"
#include "graft/session/udf/registration.h"
